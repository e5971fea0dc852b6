<?xml version="1.0" encoding="UTF-8"?>
<!-- INVENTED_SAMPLE: model-written text and labels, not part of any corpus. -->
<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" xmlns:seg="http:///de/tudarmstadt/ukp/dkpro/core/api/segmentation/type.ecore" xmlns:custom="http:///webanno/custom.ecore" xmi:version="2.0">
<seg:Token xmi:id="2" sofa="1" begin="0" end="13"/>
<seg:Token xmi:id="3" sofa="1" begin="14" end="18"/>
<seg:Token xmi:id="4" sofa="1" begin="19" end="22"/>
<seg:Token xmi:id="5" sofa="1" begin="22" end="23"/>
<seg:Token xmi:id="6" sofa="1" begin="25" end="34"/>
<seg:Token xmi:id="7" sofa="1" begin="35" end="39"/>
<seg:Token xmi:id="8" sofa="1" begin="40" end="47"/>
<seg:Token xmi:id="9" sofa="1" begin="47" end="48"/>
<seg:Sentence xmi:id="10" sofa="1" begin="0" end="23"/>
<seg:Sentence xmi:id="11" sofa="1" begin="25" end="48"/>
<custom:EVENT xmi:id="12" sofa="1" begin="0" end="13" polarity="POS" contextualModality="ACTUAL" docTimeRel="BEFORE" permanence="FINITE"/>
<custom:EVENT xmi:id="13" sofa="1" begin="25" end="34" polarity="POS" contextualModality="HEDGED" docTimeRel="OVERLAP" permanence="FINITE"/>
<cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" mimeType="text" sofaString="Erradiografia egin zen.&#13;&#10;Pneumonia izan daiteke."/>
</xmi:XMI>
