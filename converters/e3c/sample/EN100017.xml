<?xml version="1.0" encoding="UTF-8"?>
<!-- INVENTED_SAMPLE: model-written text and labels, not part of any corpus. -->
<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" xmlns:seg="http:///de/tudarmstadt/ukp/dkpro/core/api/segmentation/type.ecore" xmlns:custom="http:///webanno/custom.ecore" xmi:version="2.0">
<seg:Token xmi:id="2" sofa="1" begin="0" end="3"/>
<seg:Token xmi:id="3" sofa="1" begin="4" end="12"/>
<seg:Token xmi:id="4" sofa="1" begin="13" end="21"/>
<seg:Token xmi:id="5" sofa="1" begin="22" end="23"/>
<seg:Token xmi:id="6" sofa="1" begin="24" end="29"/>
<seg:Token xmi:id="7" sofa="1" begin="30" end="33"/>
<seg:Token xmi:id="8" sofa="1" begin="34" end="36"/>
<seg:Token xmi:id="9" sofa="1" begin="37" end="42"/>
<seg:Token xmi:id="10" sofa="1" begin="42" end="43"/>
<seg:Token xmi:id="11" sofa="1" begin="45" end="54"/>
<seg:Token xmi:id="12" sofa="1" begin="55" end="58"/>
<seg:Token xmi:id="13" sofa="1" begin="59" end="68"/>
<seg:Token xmi:id="14" sofa="1" begin="68" end="69"/>
<seg:Sentence xmi:id="15" sofa="1" begin="0" end="43"/>
<seg:Sentence xmi:id="16" sofa="1" begin="45" end="69"/>
<custom:EVENT xmi:id="17" sofa="1" begin="13" end="21" polarity="POS" contextualModality="ACTUAL" docTimeRel="BEFORE" permanence="FINITE"/>
<custom:EVENT xmi:id="18" sofa="1" begin="24" end="29" polarity="POS" contextualModality="ACTUAL" docTimeRel="BEFORE" permanence="FINITE"/>
<custom:EVENT xmi:id="19" sofa="1" begin="37" end="42" polarity="NEG" contextualModality="ACTUAL" docTimeRel="BEFORE" permanence="FINITE"/>
<custom:EVENT xmi:id="20" sofa="1" begin="45" end="54" polarity="POS" contextualModality="HEDGED" docTimeRel="OVERLAP" permanence="FINITE"/>
<custom:EVENT xmi:id="21" sofa="1" begin="59" end="68" polarity="POS" contextualModality="ACTUAL" docTimeRel="BEFORE" permanence="FINITE"/>
<cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" mimeType="text" sofaString="The gardener reported a cough but no fever.&#13;&#10;Pneumonia was suspected."/>
</xmi:XMI>
