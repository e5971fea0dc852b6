<?xml version="1.0" encoding="UTF-8"?>
<!-- INVENTED_SAMPLE: model-written text and labels, not part of any corpus. -->
<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" xmlns:seg="http:///de/tudarmstadt/ukp/dkpro/core/api/segmentation/type.ecore" xmlns:custom="http:///webanno/custom.ecore" xmi:version="2.0">
<seg:Token xmi:id="2" sofa="1" begin="0" end="2"/>
<seg:Token xmi:id="3" sofa="1" begin="3" end="14"/>
<seg:Token xmi:id="4" sofa="1" begin="15" end="17"/>
<seg:Token xmi:id="5" sofa="1" begin="18" end="24"/>
<seg:Token xmi:id="6" sofa="1" begin="25" end="29"/>
<seg:Token xmi:id="7" sofa="1" begin="29" end="30"/>
<seg:Token xmi:id="8" sofa="1" begin="32" end="34"/>
<seg:Token xmi:id="9" sofa="1" begin="35" end="43"/>
<seg:Token xmi:id="10" sofa="1" begin="44" end="52"/>
<seg:Token xmi:id="11" sofa="1" begin="52" end="53"/>
<seg:Sentence xmi:id="12" sofa="1" begin="0" end="30"/>
<seg:Sentence xmi:id="13" sofa="1" begin="32" end="53"/>
<custom:EVENT xmi:id="14" sofa="1" begin="3" end="14" polarity="POS" contextualModality="ACTUAL" docTimeRel="BEFORE" permanence="FINITE"/>
<custom:EVENT xmi:id="15" sofa="1" begin="18" end="24" polarity="NEG" contextualModality="ACTUAL" docTimeRel="BEFORE" permanence="FINITE"/>
<custom:EVENT xmi:id="16" sofa="1" begin="44" end="52" polarity="POS" contextualModality="HEDGED" docTimeRel="OVERLAP" permanence="FINITE"/>
<cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" mimeType="text" sofaString="La radiografía no mostró nada.&#13;&#10;Se sospecha neumonía."/>
</xmi:XMI>
